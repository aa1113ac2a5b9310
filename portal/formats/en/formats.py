"""Times are written year first, with their zone, in the admin as on the pages."""

DATETIME_FORMAT = "Y-m-d H:i T"
