"""Kind `encoder`: logistic regression on the vectors of a frozen sentence encoder."""
