import os

from spack.package import *


class Gridboost(Package):
    """Exact AdaBoost feature selection and Viola-Jones training under MPI."""

    # No release is published, so the source is the archive of docs/install.md, in the working folder.
    url = f"file://{os.getcwd()}/gridboost-1.0.0.tar.gz"
    manual_download = True

    license("Apache-2.0")

    version("1.0.0")

    variant("mpi", default=True, description="Run on several ranks")

    depends_on("c", type="build", when="+mpi")
    depends_on("go@1.26:", type="build")
    depends_on("mpi", when="+mpi")

    sanity_check_is_file = ["bin/gridboost"]

    def install(self, spec: Spec, prefix: Prefix) -> None:
        settings = {
            "GOTOOLCHAIN": "local",
            "GOCACHE": join_path(self.stage.path, "go-cache"),
            "CGO_ENABLED": "0",
        }
        if spec.satisfies("+mpi"):
            # mpicc supplies the library's flags, so pkg-config is not needed.
            settings.update(CGO_ENABLED="1", CC=spec["mpi"].mpicc, PKG_CONFIG="true")
        release = f"-ldflags=-X github.com/gridboost/gridboost/internal/cli.release={self.version}"
        go = which("go", required=True)
        go("build", "-mod=vendor", "-trimpath", release, "-o", prefix.bin.gridboost, ".", extra_env=settings)
        for folder in ("scripts", "hostfiles"):
            install_tree(folder, join_path(prefix.share, "gridboost", folder))
