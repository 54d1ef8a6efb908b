"""Small synthetic recordings that between them call for every kind of step in a plan."""

import csv
import io

KIB, MIB = 1 << 10, 1 << 20
A, B = 0x7F0000000000, 0x7F0040000000
COLUMNS = "Start,Duration,Size,SrcMemType,DstMemType,Device,Unified Memory,Virtual Address,Name"
COLUMNS += ",Allocation Size,Allocation Kind"


class Recording:
    """Each call adds records at the end. `keys` are further lines of the preamble."""

    def __init__(self, *keys, gpu="Tesla T4"):
        self.keys, self.rows, self.now, self.model, self.gpu = list(keys), [], 1_000_000, gpu, 0

    def add(self, name, ns=0, *, value="", address=None, start=None, **more):
        device = "" if "CPU page" in name else f"{self.model} ({self.gpu})"
        row = {"Start": start or self.now, "Duration": ns or "", "Device": device, "Name": name}
        self.rows.append(row | {"Unified Memory": value, "Virtual Address": address and hex(address)} | more)
        self.now += 0 if start else ns
        return self

    def allocate(self, address, size):
        return self.add(
            "[Allocation]", address=address, **{"Allocation Size": size, "Allocation Kind": "Managed"}
        )

    def move(self, way, address, size):
        return self.add(f"[Unified Memory Memcpy {way}]", size // 10, value=size, address=address)

    def launch(self, *extents, name="gemm(float*)", inside=None):
        """Pages in each (address, size), 512 KiB to a fault."""
        start = self.now = self.now + 10_000
        for address, size in extents:
            for at in range(address, address + size, 512 * KIB):
                fault = self.now = self.now + 1000
                self.now += 200_000
                self.move("HtoD", at, min(size, 512 * KIB))
                self.add(
                    "[Unified Memory GPU page faults]", self.now - fault, value=8, address=at, start=fault
                )
        if inside:
            inside(self)
        self.now += 100_000
        return self.add(name, self.now - start, start=start)

    def read(self, address, size):
        for at in range(address, address + size, 512 * KIB):
            self.now += 100_000
            self.add("[Unified Memory CPU page faults]", value="PC 0x401000", address=at)
            self.move("DtoH", at, min(size, 512 * KIB))
        return self

    def write(self, path):
        table = io.StringIO()
        writer = csv.DictWriter(table, COLUMNS.split(","), lineterminator="\n")
        writer.writeheader()
        writer.writerow(
            {"Start": "ns", "Duration": "ns", "Size": "B", "Unified Memory": "B", "Allocation Size": "B"}
        )
        writer.writerows(sorted(self.rows, key=lambda row: row["Start"]))
        kinds = "kernels copies migrations cpu-faults gpu-faults addresses"
        keys = ["format 1", "synthetic: written by a test", f"recorded: {kinds}", *self.keys]
        preamble = "".join(f"======== umscope: {key}\n" for key in keys)
        end = f"======== umscope: end: {len(self.rows)} rows\n"
        path.write_text(f"{preamble}==1== Profiling result:\n{table.getvalue()}{end}")
        return path


def with_lines(*keys):
    recording = Recording(
        'frame: chain=1 chosen=1 file="/src/gemm.cu" line=61 variable="weights"',
        'frame: chain=2 chosen=1 file="/src/gemm.cu" line=62 variable="result"',
        'frame: chain=3 chosen=1 file="/src/gemm.cu" line=88',
        'frame: chain=4 chosen=1 file="/src/gemm.cu" line=97',
        f"call: kind=allocate start=1000000 end=1000000 address={A:#x} bytes={2 * MIB} chain=1",
        f"call: kind=allocate start=1000000 end=1000000 address={B:#x} bytes={4 * MIB} chain=2",
        'call: kind=launch name="gemm(float*)" chain=3',
        "call: kind=fault address=0x401000 chain=4",
        *keys,
    )
    recording.allocate(A, 2 * MIB).allocate(B, 4 * MIB)
    return recording.launch((A, 2 * MIB), (B, 4 * MIB)).read(B + 2 * MIB, 2 * MIB)


def bouncing(size, gpu="Tesla T4"):
    recording = Recording(gpu=gpu)
    for _ in range(6):
        if "K80" in gpu:
            recording.move("HtoD", A, size).launch().read(A, size)
        else:
            recording.launch((A, size)).read(A, size)
    return recording


def two_gpus(overlapping=False):
    recording = Recording().launch((A, 2 * MIB))
    recording.gpu = 1
    recording.launch((A + 2 * MIB, 2 * MIB))
    recording.gpu = 0
    return recording.launch((A + 4 * MIB, 2 * MIB)) if overlapping else recording


def between_gpus():
    recording = Recording()
    for turn in range(8):
        recording.gpu = turn % 2
        recording.launch((A, 2 * MIB)).move("DtoH", A, 2 * MIB)
    return recording


def racing():
    return Recording().launch((A, MIB), inside=lambda it: it.read(A, MIB).move("HtoD", A, MIB))


def pageable():
    copy = {"Size": 4 * MIB, "SrcMemType": "Pageable", "DstMemType": "Device"}
    return Recording().add("[CUDA memcpy HtoD]", 2_000_000, **copy).launch()


def reallocating():
    recording = Recording()
    for _ in range(4):
        recording.allocate(A, MIB).launch((A, MIB))
        recording.add("[Free]", address=A, **{"Allocation Size": MIB, "Allocation Kind": "Managed"})
        recording.now += 1000
    return recording


# By a hint that its plan has.
EVERY_KIND = [
    ("prefetch", with_lines),
    ("prefetch", lambda: bouncing(2 * MIB)),
    ("prefetch", two_gpus),
    ("prefetch", lambda: two_gpus(overlapping=True)),
    ("copy_values", lambda: bouncing(4 * KIB)),
    ("pin", lambda: bouncing(4 * KIB, "Tesla K80")),
    ("pin", pageable),
    ("choose_owner", between_gpus),
    ("synchronise", racing),
    ("copy_in", lambda: Recording(gpu="Tesla K80").read(A, 2 * MIB).move("HtoD", A, 2 * MIB).launch()),
    ("allocate_once", reallocating),
]
