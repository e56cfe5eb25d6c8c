# docs/parameters.md describes every parameter.
input_dir: ${globals:input_dir}
output_dir: ${globals:output_dir}

protocols: [forward]
test_start: null
test_end: null
test_year: null
exclude_dates: []
refit_months: 1
min_history_days: 30

issue_hour: 7
only_hour: null
last_lead_day: 2
issue_time: null
observation_delay_hours: 1
guidance_delay_hours: 6
assume_perfect_weather: false

standard: us_epa
district_aggregate: mean
alert_probability: 0.3
outlines: null
extra_models: {}
dask_scheduler: null
seed: 0
