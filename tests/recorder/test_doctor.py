"""`umscope doctor --run` through the real recorder library."""

import shutil

import mock_doctor
from test_recorder import LIBRARY, PROGRAM


class Recorder(mock_doctor.DoctorCase):
    def test_every_check_passes_on_right_records(self):
        for tool in ("readelf", "addr2line"):
            (self.folder / "bin" / tool).symlink_to(shutil.which(tool))
        report = self.report(
            "--run", "--with", "cupti", "--profiler-path", LIBRARY, STANDIN_CUPTI=str(PROGRAM)
        )
        found = {(check["program"], check["check"]): check["found"] for check in report["checks"]}
        self.assertEqual(found["managed", "faults_as_predicted"], 24)
        self.assertEqual(found["managed", "site_found"], 1)
        self.assertEqual(found["prefetch", "prefetch_call_bytes"], 16 << 20)
        self.assertEqual(found["advise", "read_mostly_bytes"], 8 << 20)
