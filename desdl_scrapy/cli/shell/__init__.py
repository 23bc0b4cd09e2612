"""`desdl shell`: tries paths and steps on a page, as a run would read it."""
