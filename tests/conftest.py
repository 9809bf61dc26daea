"""Gives the helpers pytest's detailed assertions. setup.cfg says where they are found."""

import pytest

pytest.register_assert_rewrite("support", "driver", "jobs", "random_program", "stops", "watched")
