"""Pages for a browser."""

from typing import Any

from kedro_datasets.text import TextDataset

UTF_8 = {"encoding": "utf-8"}


class HtmlDataset(TextDataset):
    def __init__(self, filepath: str, **options: Any) -> None:
        super().__init__(filepath=filepath, fs_args={"open_args_load": UTF_8, "open_args_save": UTF_8}, **options)
