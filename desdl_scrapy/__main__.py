from desdl_scrapy.cli import main

main(prog_name="desdl")
