"""The store for several brokers, on Valkey or Redis."""
