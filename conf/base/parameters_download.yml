# docs/parameters.md describes these.
download:
  sites: []
  us_services: []
  openaq_locations: []
  airkorea_stations: []
  variables: [pm25, o3]
  guidance: [weather, ensemble, chemistry]
  first_year: null
  recent_days: 30
  gap_days: 366
  aqm_days: 30
  history: true
  daily_calls: {open_meteo: 10000, airkorea: 500}
  trailing_hours: 48
  attempts: 5
  backoff_seconds: 2
  urls:
    airdata: https://aqs.epa.gov/aqsweb/airdata
    airnow: https://files.airnowtech.org/airnow
    airnow_api: https://www.airnowapi.org/aq/data
    aqs: https://aqs.epa.gov/data/api
    openaq: https://api.openaq.org/v3
    airkorea: https://apis.data.go.kr/B552584
    forecast: https://api.open-meteo.com/v1/forecast
    single_runs: https://single-runs-api.open-meteo.com/v1/forecast
    historical_forecast: https://historical-forecast-api.open-meteo.com/v1/forecast
    ensemble: https://ensemble-api.open-meteo.com/v1/ensemble
    air_quality: https://air-quality-api.open-meteo.com/v1/air-quality
    aqm: https://noaa-nws-naqfc-pds.s3.amazonaws.com
