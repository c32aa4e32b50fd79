"""The method for yes/no and count responses, where every model is fitted by maximum likelihood."""
