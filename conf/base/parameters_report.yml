# What the report's figures show. docs/parameters.md describes these.
report:
  protocol: null
  lead_day: null
  season: all
