"""Drivers for the programs that gridboost is compared with."""
