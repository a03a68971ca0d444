"""The shell around the core: it queues, commits, publishes and schedules, and knows no rule."""
