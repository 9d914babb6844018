"""Sending a job's folds, models and searches to a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from joblib import parallel_config

from symfrp.errors import InputError
from symfrp.extras import advice_if_missing
from symfrp.fitting.software import source_digest

_SECONDS_TO_CONNECT = 10


@contextmanager
def on_cluster(address: str) -> Iterator[None]:
    """Send joblib's tasks to the scheduler at `address`, inside a `with` block."""
    if advice := advice_if_missing("A cluster", "distributed", "cluster"):
        raise InputError(advice)
    try:
        client = import_module("distributed").Client(address, timeout=_SECONDS_TO_CONNECT)
    except (OSError, ValueError) as error:
        raise InputError(f'No Dask scheduler answers at "{address}": {error}') from error
    with client:
        # Some libraries keep one random state for a whole process, which threads would share.
        if set(client.nthreads().values()) != {1}:
            raise InputError(f"The cluster needs workers of one thread each: dask worker {address} --nthreads 1")
        try:
            is_same = set(client.run(source_digest).values()) == {source_digest()}
        except (ImportError, AttributeError):
            is_same = False
        if not is_same:
            raise InputError("Install this same version of symfrp on every worker of the cluster.")
        with parallel_config(backend="dask"):
            yield
