"""The sets of workloads. Each is a Python file for the peers, and a Lua file of the same name."""

from typing import Any

import products
import science
import workloads

SUITES: dict[str, dict[str, Any]] = {
    "workloads": workloads.WORKLOADS,
    "science": science.WORKLOADS,
    "products": products.WORKLOADS,
}
WORKLOADS = {name: workload for suite in SUITES.values() for name, workload in suite.items()}
