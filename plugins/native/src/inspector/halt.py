class Halt:
    """Why one thread stopped, as an engine tells it."""

    def __init__(self, thread):
        self.thread = thread
        # Those of the points that it hit.
        self.keys = set()
        # Whether a step has ended.
        self.has_arrived = False
        # Whether a process sent the signal, as with raise().
        self.was_sent = False
        self.signal = self.description = self.fault_address = None
