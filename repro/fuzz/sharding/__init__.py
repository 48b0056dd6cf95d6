"""One campaign over several processes: Shards fuzz, and one Coordinator keeps the ledger.

They exchange bytes through whatever `send` they are given, so they may share a process or only a network.
"""
