"""Timers, the work queue, logs, metrics and memory. Nothing here knows STOMP."""
