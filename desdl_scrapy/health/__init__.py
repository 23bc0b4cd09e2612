"""Rules for what may be published: is a page good, is a run sound, may an object go. No SQL."""
