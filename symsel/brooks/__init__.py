"""Brooks (1973): the choice of variables for prediction in curvilinear regression."""
