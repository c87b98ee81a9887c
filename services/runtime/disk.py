"""Keep a disk from filling up."""

import shutil
from pathlib import Path

# Large writes leave this much free, or an eighth of a small disk. Labels need room, and so does deleting a pool.
SPARE_BYTES = 256 * 2**20


def has_room(folder: Path, size: int) -> bool:
    disk = shutil.disk_usage(folder)
    return disk.free - size >= min(SPARE_BYTES, disk.total // 8)
