"""Settings under trial."""

T: dict = dict(
    own=4,
    init=0.5,
    rinit=0.3,
    binit=0.3,
    oinit=0.1,
    effect=1.0,
    trunk=1.0,
    tpow=0.5,
    l2=0.1,
    levels=(0.12, 0.25, 0.5),
    dlevels=(0.15, 0.4),
    rate=0.02,
    batch=128,
    steps=500,
    dsteps=0.5,
)
