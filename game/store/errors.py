"""The ways in which a store fails."""


class StoreError(Exception):
    """The store did not do what was asked."""


class StoreSilent(StoreError):
    """The store did not answer, so a write may or may not have happened."""


class StoreFull(StoreError):
    """The store has no room. It still reads, and takes a commit that ends or deletes a session."""


class LeaseLost(StoreError):
    """Other brokers may have taken this one for dead, so it must close its connections.

    Every write is refused until `pulse` has raised this. The pulse after that takes a new lease.
    """
