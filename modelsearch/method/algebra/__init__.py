"""The compiled linear algebra under the steps. It decides nothing."""
