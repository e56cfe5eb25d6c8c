"""The graph says what each node reads and writes."""

import pytest
from support import configuration

from hazecast.pipelines import daily_service, download, forecast, rollback, train


def test_download_train_and_forecast_join_into_one_path_to_the_bulletin():
    whole = daily_service.create_pipeline()
    path = whole.from_inputs("service_keys").to_outputs("bulletin")
    assert {"archive", "network", "service_models", "recent", "archived_bulletin"} <= path.all_outputs()


@pytest.mark.parametrize(
    ("pipeline", "folder"),
    [
        (download, "01_raw/archive"),
        (train, "06_models/service"),
        (rollback, "06_models/service"),
        (forecast, "09_issued"),
        (train, "02_intermediate/read_cache.sqlite"),
        (forecast, "02_intermediate/read_cache.sqlite"),
    ],
)
def test_the_folder_that_a_pipeline_writes_is_its_output(pipeline, folder):
    catalog = configuration("live")["catalog"]
    written = [catalog.get(name, {}).get("path") for name in pipeline.create_pipeline().all_outputs()]
    assert f"data/live/{folder}" in written
