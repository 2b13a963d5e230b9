"""The peer of the endpoint: a BentoML service that does nothing, and like ours keeps no access log."""

import bentoml


@bentoml.service(logging={"access": {"enabled": False}})
class Empty:
    @bentoml.api
    def nothing(self) -> dict:
        return {}
