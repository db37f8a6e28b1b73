import re


def is_excerpt(part, whole):
    """Spaces and the start of a module do not count, and ... stands for any text."""
    def squeeze(text):
        return "".join(text.split()).replace("module{", "")

    return re.search(".*".join(map(re.escape, squeeze(part).split("..."))), squeeze(whole))
