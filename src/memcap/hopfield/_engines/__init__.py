"""The compiled engines that count and enumerate fixed points, private to `memcap.hopfield`.

They take validated integers. `gray_code` counts for many small networks at once. `dispatch` splits
one `Network` into connected components, and gives each to `search` or to `meet_in_the_middle`.
"""
