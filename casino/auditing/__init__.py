"""Checks a stored run against its scenario. It trusts no engine, and writes each rule anew."""
