"""The report's sections, one in each file. `report/summary.py` lists them in order."""
