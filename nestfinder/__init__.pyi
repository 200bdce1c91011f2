from .api.read import check as check
from .api.read import read as read
from .backtesting import backtest as backtest
from .comparison import compare as compare
from .errors import InputError as InputError
from .errors import MissingExtraError as MissingExtraError
from .errors import NestfinderError as NestfinderError
from .errors import OptionError as OptionError
from .errors import OutputError as OutputError
from .plan import Plan as Plan
from .plan import locate as locate
from .simulation import simulate as simulate
from .triaging import triage as triage

__version__: str
