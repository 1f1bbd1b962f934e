"""A client for rasterd, the CPU render service.

    import rasterd
    rasterd.Client().preview("duck.glb", width=256).save("duck.png")
"""
from .client import Client
from .replies import Image, Job, RasterdError

__all__ = ["Client", "Image", "Job", "RasterdError"]
