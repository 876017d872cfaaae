"""The results that the API returns. They are the plain ones, with the tables and figures that a notebook shows.

The modules that draw are imported only when something is shown, since matplotlib takes half a second to import.
"""

from fer_bench.analysis import comparison, run, sweep
from fer_bench.models import model
from fer_bench.reports.document import html_fragment, plain_text
from fer_bench.reports.fitting_report import model_section
from fer_bench.reports.run_report import headline, result_sections
from fer_bench.reports.sweep_report import sweep_sections


class Run(run.Run):
    def __repr__(self) -> str:
        return plain_text([headline(self.metrics)])

    def _repr_html_(self) -> str:
        from fer_bench.reports.run_charts import curves_svg

        return html_fragment(result_sections(self, curves_svg(self)))


class Sweep(sweep.Sweep):
    def __repr__(self) -> str:
        return plain_text(sweep_sections(self.jobs, with_charts=False))

    def _repr_html_(self) -> str:
        return html_fragment(sweep_sections(self.jobs, with_charts=True))


class Comparison(comparison.Comparison):
    def __repr__(self) -> str:
        from fer_bench.reports.comparison_report import comparison_sections

        return plain_text(comparison_sections(self))

    def _repr_html_(self) -> str:
        from fer_bench.reports.comparison_report import comparison_sections

        return html_fragment(comparison_sections(self, with_chart=True))


class Model(model.Model):
    def __repr__(self) -> str:
        return plain_text([model_section(self)])

    def _repr_html_(self) -> str:
        return html_fragment([model_section(self)])


def displayed_sweep(plain: sweep.Sweep) -> Sweep:
    return Sweep(plain.folder, plain.jobs, [Run(**vars(each)) for each in plain.runs])
