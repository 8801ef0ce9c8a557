"""Users' own code on the SimPy floor. It sees only views, and acts only through the steps."""
