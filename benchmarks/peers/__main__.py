"""Fill in whatever benchmarks/results/peers.csv lacks."""

import sys

from benchmarks.peers.cache import METHODS, PEERS, measure, peer_cells
from benchmarks.runner import chosen_cells, chosen_designs, option_parser, run_cells


def main() -> int:
    """Run the peers on the chosen designs."""
    parser = option_parser(__doc__)
    methods = sorted({method for group in METHODS.values() for method in group})
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods)
    options = parser.parse_args()
    cells = chosen_cells(peer_cells(chosen_designs(options)), options)
    cells = [cell for cell in cells if cell.method in options.methods]
    return run_cells(measure, cells, PEERS, options)


if __name__ == "__main__":
    sys.exit(main())
