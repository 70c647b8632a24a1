from .catalogue import (
    Rules as Rules,
    catalogue as catalogue,
    default_model as default_model,
    shipped_models as shipped_models,
)
from .files import (
    Model as Model,
    describe_network as describe_network,
    load_model as load_model,
    save_model as save_model,
)
from .policy import PuzzlePolicy as PuzzlePolicy
