"""Video machines whose rules no table of lines can hold, and so are played on the cells."""
