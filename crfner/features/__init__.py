"""Text -> integer columns -> templates -> feature ids."""
