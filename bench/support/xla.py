"""Times kernels of the corpus's beyond/peers.py under XLA, on one core. Prints the least seconds of each, as JSON.

usage: xla.py FOLDER SECONDS MOST_CALLS NAME...
"""
import json
import os
import sys
import time

# XLA sizes its pool of threads when it is imported.
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
os.environ["JAX_PLATFORMS"] = "cpu"

folder, budget, most_calls, *names = sys.argv[1:]
sys.path.insert(0, folder)

import jax
import numpy
from peers import PEERS

random = numpy.random.default_rng(1)


def filled(shape, dtype):
    if dtype.startswith("float"):
        return jax.device_put(random.random(shape, dtype) + 0.5)
    return jax.device_put(random.integers(0, 8, shape, dtype))


def seconds_of(function, inputs):
    arrays = [filled(*each) for each in inputs]
    # Each call writes into the results of the one before. Like the other columns, it maps no new pages for them.
    shapes = jax.eval_shape(lambda *given: function(jax.numpy, *given), *arrays)
    results = jax.tree.map(lambda each: jax.numpy.ones(each.shape, each.dtype), shapes)
    call = jax.jit(lambda _, *given: function(jax.numpy, *given), donate_argnums=0, keep_unused=True)
    compiled = call.lower(results, *arrays).compile()
    jax.block_until_ready((results, arrays))
    times = []
    while len(times) < 2 or (len(times) < int(most_calls) and sum(times) + min(times) < float(budget)):
        start = time.perf_counter()
        results = jax.block_until_ready(compiled(results, *arrays))
        times.append(time.perf_counter() - start)
    return min(times)


print(json.dumps({name: seconds_of(*PEERS[name]) for name in names if name in PEERS}))
