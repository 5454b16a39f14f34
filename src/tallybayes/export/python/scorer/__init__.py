"""The code of an exported file, which takes from these modules only what its model needs.

They use the standard library alone, and import little, so that the file starts at once.
"""
