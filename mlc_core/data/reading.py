"""How a file was understood."""

from pydantic import BaseModel, ConfigDict

from mlc_core.storable import storable


@storable("reading")
class Reading(BaseModel):
    """The choices made for a training file; test and prediction files are read with them."""

    model_config = ConfigDict(frozen=True, extra="forbid")
