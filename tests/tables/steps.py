"""One operator on a list, as the tests write them."""

from desdl_scrapy import Nest, Project, Select, Unnest, run_query


def select(objects, condition):
    return list(run_query(objects, [Select(condition)]))


def project(objects, *columns):
    return list(run_query(objects, [Project(columns)]))


def nest(objects, *columns, name=""):
    return list(run_query(objects, [Nest(columns, name)]))


def unnest(objects, *columns):
    return list(run_query(objects, [Unnest(columns)]))
