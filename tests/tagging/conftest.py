import pytest
from tag_cases import documents

import glasswood as gw


@pytest.fixture(scope="session")
def model():
    return gw.Tagger().fit(*documents(300)).model_
