"""ARFF, the format of Weka and OpenML."""
