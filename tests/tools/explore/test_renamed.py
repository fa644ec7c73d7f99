"""A name that only an import or export makes leads to the definition behind it."""


def test_a_renamed_export_leads_to_its_definition(make_project):
    project = make_project(
        {
            "dates.ts": "export function weekday() {}\nexport function month() {}\n",
            "index.ts": "export { weekday as dayName, month } from './dates'\nexport { a as foreign } from 'library'\n",
        }
    )
    reply = project.explore("dayName")
    assert "dayName is another name for weekday." in reply
    assert "export function weekday() {}" in reply
    assert "month" not in reply
    assert "No definition" in project.explore("foreign")
