_forecast_dir: ${folder:${runtime_params:output_dir,${globals:output_dir}}}

# One folder: the earlier bulletins that a run reads, and the one that forecast adds.
issued:
  type: hazecast.datasets.issued.IssuedDataset
  path: ${_forecast_dir}/09_issued
  metadata: {kedro-viz: {layer: raw}}

archived_bulletin:
  type: hazecast.datasets.issued.ArchivedBulletinDataset
  path: ${_forecast_dir}/09_issued
  metadata: {kedro-viz: {layer: service}}

recent:
  type: MemoryDataset
  copy_mode: assign
  metadata: {kedro-viz: {layer: primary}}

bulletin:
  type: hazecast.datasets.bulletin.BulletinDataset
  path: ${_forecast_dir}/08_reporting
  metadata: {kedro-viz: {layer: reporting}}

# What a simulated backtest ends with. It is not archived.
last_morning:
  type: MemoryDataset
  copy_mode: assign

last_mornings_bulletin:
  type: hazecast.datasets.bulletin.BulletinDataset
  path: ${_forecast_dir}/08_reporting/${hour_folder:}
  metadata: {kedro-viz: {layer: reporting}}

bulletin_run:
  type: hazecast.datasets.bulletin.BulletinRunDataset
  metadata: {kedro-viz: {layer: tracking}}
