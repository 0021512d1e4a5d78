"""`python -m app.precompile` fills numba's cache, so that the next start is quick."""

from app.service import Service
from app.settings import read_settings

if __name__ == "__main__":
    Service(read_settings()).warm_up()
