"""The same cases on two builds of TVM: what passed on one and fails on the other, and which step did it."""
