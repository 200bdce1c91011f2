from .analysis.incursion import Incursion as Incursion
from .api.backtest import backtest as backtest
from .api.compare import compare as compare
from .api.plan import Plan as Plan
from .api.plan import locate as locate
from .api.read import check as check
from .api.read import read as read
from .api.simulate import simulate as simulate
from .api.status import status as status
from .api.traps import traps as traps
from .api.triage import triage as triage
from .errors import InputError as InputError
from .errors import MissingExtraError as MissingExtraError
from .errors import NestfinderError as NestfinderError
from .errors import OptionError as OptionError
from .errors import OutputError as OutputError

__version__: str
