history: &history
  type: hazecast.datasets.inputs.HistoryDataset
  path: ${_output_dir}/02_intermediate/read_cache.sqlite
  network: ${_output_dir}/03_primary/network.nc
  metadata: {kedro-viz: {layer: intermediate}}

# The same cache, as each of the nodes that add to it leaves it.
history_after_training: *history
history_after_morning: *history
