"""What a profile leaves open stays open, on synthetic profiles."""

import unittest

from harness import scratch, umscope, umscope_json
from profiles import HEADER
from summaries import fault_groups, migrations, write_summary


class Overclaiming(unittest.TestCase):
    def setUp(self):
        self.folder = scratch(self)

    def paged_in(self, filled_mib):
        """64 MiB go up on demand, of what the CPU filled with six faults to 2 MiB."""
        paging = [migrations("Host To Device", 2048, 64, 11), fault_groups(20, 98)]
        calls = {"cudaDeviceSynchronize": (105, 1), "cudaMallocManaged": (0.1, 1)}
        return write_summary(self.folder / "run.log", {"step()": (105, 1)}, calls, [paging], 3 * filled_mib)

    def test_a_prefetch_may_lose_where_kernels_use_little_of_what_was_filled(self):
        dense = umscope_json("explain", self.paged_in(64))["runs"][0]["plan"]
        self.assertEqual(dense["verdict"], "faster")
        sparse = umscope_json("explain", self.paged_in(4096))["runs"][0]["plan"]
        self.assertEqual(sparse["verdict"], "untimed")
        # 4 GiB take 272 ms at the link's 15.8 GB/s, and remove 105 ms at most.
        self.assertLess(sparse["saving_bounds_ns"][0], -167e6)
        self.assertIn("filled 4 GiB", " ".join(umscope("explain", self.paged_in(4096)).stdout.split()))

    def test_a_run_whose_kernels_were_not_timed_has_no_active_time(self):
        gpu = '"Tesla V100 (0)"'
        path = self.folder / "run.csv"
        path.write_text(
            f'{HEADER}0,0,1,,{gpu},"1","7",,,"step()"\n'
            f'5000,300,,,{gpu},,,4096,"0x7f0000000000","[Unified Memory Memcpy HtoD]"\n'
        )
        measures = umscope_json("table", path)["runs"][0]["measures"]
        self.assertEqual([measures[key] for key in ("kernel_count", "active_ns", "span_ns")], [1, None, None])

    def test_no_faults_is_not_exact_where_records_were_lost(self):
        uploads = [[migrations("Host To Device", 10, 1, 1)]]
        path = write_summary(self.folder / "run.log", {"step()": (5, 1)}, devices=uploads, cpu_faults=0)
        self.assertEqual(umscope_json("faults", path)["runs"][0]["verdict"], "exact")
        first, second, rest = path.read_text().split("\n", 2)
        loss = f"{second.split()[0]} Warning: Found 5 invalid records in the result."
        path.write_text("\n".join([first, second, loss, rest]))
        self.assertEqual(umscope_json("faults", path, status=(3,))["runs"][0]["reason"], "records_lost")
