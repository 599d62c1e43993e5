"""Limits far above real use, so that a wrong or damaged file is refused before it fills memory."""

MAX_FILE_BYTES = 1 << 30  # an hour of 60 joints at 120 fps is about 700 MB
MAX_IMPORT_BYTES = 2 << 30  # of the files that are read at one time
MAX_SHOT_BYTES = 16 << 20  # of a shot file or a file of points, which swell 50 times when parsed
MAX_JOINTS = 2000  # a body with hands and a face has about 200
MAX_DEPTH = 200  # joints from the root to a tip; a finger is about 12 deep
MAX_FRAMES = 2_000_000  # over four hours at 120 fps
MAX_JOINT_FRAMES = 30_000_000  # joints times frames, at about 120 bytes each while they are read
MAX_VALUE = 1e9  # no length or angle is larger; exporters write such numbers for "lost"
FPS_RANGE = (1.0, 10_000.0)


def too_long(frames: int, joints: int) -> str:
    """Why a clip of this size is refused, or nothing."""
    most = min(MAX_FRAMES, MAX_JOINT_FRAMES // joints)
    if frames <= most:
        return ""
    return f"{frames:,} frames, where the limit for {joints} joints is {most:,}; split the clip"
