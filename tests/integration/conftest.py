from contextlib import closing

import pytest

from tests.support.cluster import Cluster


@pytest.fixture
def cluster(servers, tmp_path):
    with closing(Cluster(servers, tmp_path)) as cluster:
        yield cluster
