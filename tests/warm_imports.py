"""What the commands of `commands` would each import for themselves."""

import gc
import importlib
import pkgutil

import hazecast

LIBRARIES = [
    "commands",
    "pytest",
    "IPython",  # MLflow asks it whether a run is in a notebook.
    "dask.array",
    "matplotlib.backends.backend_agg",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "mlflow.pyfunc",
    "mlflow.store.model_registry.sqlalchemy_store",
    "mlflow.store.tracking.sqlalchemy_store",
    "torch._dynamo",  # An optimiser loads it at its first step.
]

for name in [*(module.name for module in pkgutil.walk_packages(hazecast.__path__, "hazecast.")), *LIBRARIES]:
    importlib.import_module(name)
gc.freeze()  # Or each fork's collector would touch, and so copy, all of it.
