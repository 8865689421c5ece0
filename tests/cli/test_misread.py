"""Tables that invite a misreading: each is read rightly, or is refused with a reading that is."""

import io
import json
import shlex
import sys
import warnings
from pathlib import Path

import pytest

from exactrank.cli.main import parse
from exactrank.cli.reading import load_ballots
from exactrank.errors import InvalidInputError
from tests.formats.files import saved, votes

INPUTS = Path(__file__).parents[1] / "formats/inputs"
BALLOTS = json.loads((INPUTS / "ballots.json").read_text())

TWO = {"a>b": 1, "b>a": 1}
VENUES = {"Loft>Barn>Pier": 1, "Loft>Pier>Barn": 1, "Barn>Loft>Pier": 1}
DUELS = {"bee>ant": 2, "cat>ant": 1, "cat>bee": 1, "ant=cat": 1}
DRINKS = {"tea>milk>juice": 3, "milk>tea>juice": 2, "milk>juice>tea": 1}

GRID = "Timestamp,Rank them [Barn],Rank them [Loft],Rank them [Pier]\n"
POSITIONS = "9:00,{1},{0},{2}\n9:05,{2},{0},{1}\n9:07,{0},{1},{2}\n"
LISTS = "ID,Start time,Email,Name,Rank them\n1,9:00,anonymous,,Loft;Barn;Pier;\n"
LISTS += "2,9:05,anonymous,,Loft;Pier;Barn;\n3,9:07,anonymous,,Barn;Loft;Pier;\n"
QUALTRICS = """\
Progress,ResponseId,Q1_1,Q1_2,Q1_3,Q1_3_TEXT
Progress,Response ID,Rank - now - Barn,Rank - now - Loft,Rank - now - Pier,Rank - now - Pier - Text
"{""ImportId"":""progress""}",x,x,x,x,x
100,R_a,2,1,3,
100,R_b,3,1,2,far
100,R_c,1,2,3,
"""
LOG = "ant,bee,{b}\nant,cat,{c}\nbee,cat,{c}\nant,bee,{b}\nant,cat,{tie}\n"
GOALS = "ant,bee,0,2\nant,cat,1,3\nbee,cat,9,10\nbee,ant,1,0\nant,cat,2,2\n"
LONG = "{0},Loft,{3}\n{0},Barn,{4}\n{0},Pier,{5}\n{1},Loft,{3}\n{1},Pier,{4}\n{1},Barn,{5}\n"
LONG += "{2},Pier,{5}\n{2},Loft,{4}\n{2},Barn,{3}\n"

READ_AS_THEY_ARE = {
    "a log of small ids": (
        "winner,loser,round\n1,2,1\n2,3,1\n1,3,2\n3,1,2",
        {"1>2": 1, "2>3": 1, "1>3": 1, "3>1": 1},
    ),
    "a draw in words": (
        "model_a,model_b,winner\n" + LOG.format(b="B", c="B is better", tie="Both are bad"),
        DUELS,
    ),
    "neither in a column that is no outcome": (
        "winner,loser,host\na,b,a\nb,c,Neither",
        {"a>b": 1, "b>c": 1},
    ),
    "a remark that declines nothing": ("id,a,b,More?\n1,1,2,\n2,2,1,I don't like a", TWO),
    "a side column of preferences": (
        'Time,a,b,Food preferences\n9:00,1,2,"vegan, halal"\n9:05,2,1,"halal, vegan, no nuts"',
        TWO,
    ),
    "a side that wins": ("a,b,result\nx,y,win_a\ny,z,win_b", {"x>y": 1, "z>y": 1}),
    "higher up is better": ("id,Rank them (higher up is better)\n1,a;b;\n2,b;a;", TWO),
    "a column of favourites": ("judge,a,b,favourite\nu,1,2,a\nv,2,1,b", TWO),
    "a title above short ballots": (
        "Club vote,May\n\na,b,c,d\nb,a,d,c\nc,a,b\nb,a\na,c\nd,a",
        {"a>b>c>d": 1, "b>a>d>c": 1, "c>a>b": 1, "b>a": 1, "a>c": 1, "d>a": 1},
    ),
    "a title above three header rows": (
        "Club vote\nId,Q1_1,Q1_2\nId,Rank - a,Rank - b\n"
        + ",".join(f'"{{""ImportId"":""{x}""}}"' for x in ("id", "Q1_1", "Q1_2"))
        + "\nr0,1,2\nr1,2,1",
        TWO,
    ),
    "a name that is also a prompt": ("1st,2nd\nSelect,Prime", {"Select>Prime": 1}),
    "a judge's own entry": ("judge,a,b,c,own\nu,,2,1,a\nv,2,,1,b", {"c>b": 1, "c>a": 1}),
    "ids from 0": ("1st,2nd\n0,1\n1,2\n2,0", {"0>1": 1, "1>2": 1, "2>0": 1}),
    "a question's number": (
        GRID.replace("Rank them", "Question 2: Best venue") + POSITIONS.format(1, 2, 3),
        VENUES,
    ),
    "1 is best": (
        GRID.replace("them", "the 3 best from most to least (1 = best, 3 = worst)").replace(
            ", ", " "
        )
        + POSITIONS.format(1, 2, 3),
        VENUES,
    ),
    "places by their points": ("id,1 pts,2 pts\n1,a,b\n2,c,a", {"b>a": 1, "a>c": 1}),
    "grid": (GRID + POSITIONS.format("1st choice", "2nd choice", "3rd choice"), VENUES),
    "grid of words": (GRID + POSITIONS.format("First", "Second", "Last"), VENUES),
    "grid of choices": (GRID + POSITIONS.format("First choice", "Second choice", "3rd"), VENUES),
    "ranks": ("id,Barn,Loft,Pier\n" + POSITIONS.format("Rank 1", "Rank 2", "Rank 3"), VENUES),
    "grid of places": (
        "Zeit,Pick [2nd choice],Pick [1st choice],Name\n9:00,a,b,Ann\n9:01,b,c,Bo",
        {"b>a": 1, "c>b": 1},
    ),
    "lists": (LISTS, VENUES),
    "lists with commas": ('voter,ranking\n1,"a, b"\n2,"b, a"', {"a>b": 1, "b>a": 1}),
    "three header rows": (QUALTRICS, VENUES),
    "two header rows": (QUALTRICS.replace(QUALTRICS.splitlines()[2] + "\n", ""), VENUES),
    "question over its items": (
        "Respondent ID,Collector ID,Rank them,,,Why?\n,,Barn,Loft,Pier,Open-Ended Response\n"
        "71,4,2,1,3,cheap\n72,4,3,1,2,\n73,4,1,2,3,\n",
        VENUES,
    ),
    "duels by column": (
        "model_a,model_b,winner\n" + LOG.format(b="model_b", c="model_b", tie="tie"),
        DUELS,
    ),
    "duels by name": ("home,away,Winner\n" + LOG.format(b="bee", c="Cat", tie="draw"), DUELS),
    "duels by letter": ("a,b,winner\n" + LOG.format(b="B", c="B", tie="tie (bothbad)"), DUELS),
    "duels by number": ("p1,p2,winner\n" + LOG.format(b=2, c=2, tie="draw"), DUELS),
    "duels by a respelt column": (
        "Model A,Model B,Winner\n" + LOG.format(b="model_b", c="model b", tie="tie"),
        DUELS,
    ),
    "brackets in an item": ("id,Q [a [old]],Q [b]\n1,2nd choice,1st choice", {"b>a [old]": 1}),
    "duels among other columns": (
        "prompt,reply_a,reply_b,model_a,model_b,winner,judge\n"
        "p,yes,no,ant,bee,b,u1\nq,hm,oh,bee,cat,a,u2",
        {"bee>ant": 1, "bee>cat": 1},
    ),
    "contestants called as columns": ("a,b,winner\nb,a,a\nc,d,b", {"b>a": 1, "d>c": 1}),
    "winner and loser": ("winner,loser\ncat,bee\ncat,ant", {"cat>bee": 1, "cat>ant": 1}),
    "counted duels": ('day,Loser,Winner,count\nMay 1,ant,bee,"1,200"', {"bee>ant": 1200}),
    "an alternative called winner": (
        "winner,loser\nloser,winner",
        {"winner>loser": 1, "loser>winner": 1},
    ),
    "positions of one called winner": (
        "x1,y,winner\n2,3,1\n3,2,1",
        {"winner>x1>y": 1, "winner>y>x1": 1},
    ),
    "positions of a winner and a loser": (
        "winner,loser,bye\n2,3,1\n,1,",
        {"bye>winner>loser": 1, "loser": 1},
    ),
    "games of chess": ("p,q,winner\nx,y,0-1\nx,y,½-½\nx,y,0.5-0.5", {"y>x": 1, "x=y": 2}),
    "numbered places over codes": (
        "id,Q1[1],Q1[2],Q1[3]\n1,A2,A3,A1\n2,A3,A2,A1",
        {"A2>A3>A1": 1, "A3>A2>A1": 1},
    ),
    "numbered names at one end": ("No 1>No 2\nNo 1>No 3", {"No 1>No 2": 1, "No 1>No 3": 1}),
    "numbers as names": ("2024,2025\n1,2\n2,1", {"2024>2025": 1, "2025>2024": 1}),
    "vote record": (
        "Cast Vote Record,Precinct,Mayor 2nd Choice,Mayor 1st Choice\n1,East,Oak,Elm\n2,East,,Oak",
        {"Elm>Oak": 1, "Oak": 1},
    ),
    "thousands": ('count,order\n"1,200",a>b\n"2,000",b>a', {"a>b": 1200, "b>a": 2000}),
    "thousands with points": ("count;order\n1.000;a>b\n35;b>a", {"a>b": 1000, "b>a": 35}),
    "thousands before a colon": ("1,200: a>b\n35: b>a", {"a>b": 1200, "b>a": 35}),
    "names that hold others and meet them": (
        "tea>tea (iced)>milk\nmilk>tea",
        {"tea>tea (iced)>milk": 1, "milk>tea": 1},
    ),
    "all agree on a place": ("a,b,c\na,c,b\na,b,c", {"a>b>c": 2, "a>c>b": 1}),
    "winner and loser by longer headings": (
        "WTeamID,WScore,LTeamID,LScore,Season\n11,70,12,60,2026\n13,55,11,54,2026",
        {"11>12": 1, "13>11": 1},
    ),
    "the loser first": (
        "id,loser_name,winner_name\n1,bee,cat\n2,ant,cat",
        {"cat>bee": 1, "cat>ant": 1},
    ),
    "a draw beside a winner and a loser": ("winner,loser,draw\nx,y,0\ny,x,1", {"x>y": 1, "x=y": 1}),
    "two scores": ("Player 1,Player 2,Score 1,Score 2\n" + GOALS, DUELS),
    "scores at half time too": (
        "Visitor,Visitor HT Goals,Visitor Goals,Home,Home HT Goals,Home Goals\nx,1,1,y,0,2",
        {"y>x": 1},
    ),
    "a score in one cell": ("home,score,away\nx,10–9,y\ny,0:0,x", {"x>y": 1, "x=y": 1}),
    "a result that agrees with the scores": (
        "home,away,home_goals,away_goals,result\nx,y,2,1,H\nx,y,0,0,D\nx,y,0,1,A",
        {"x>y": 1, "x=y": 1, "y>x": 1},
    ),
    "flags": (
        "left,right,left_wins,right_wins\nx,y,True,False\nx,y,False,False",
        {"x>y": 1, "x=y": 1},
    ),
    "flags with exponents": (
        "a,b,a_wins,b_wins\nx,y,1.00E+00,0.00E+00\nx,z,0.00E+00,1.00E+00",
        {"x>y": 1, "z>x": 1},
    ),
    "sides by their headings": (
        "left,right,choice\n" + LOG.format(b="right", c="Right", tie="tie"),
        DUELS,
    ),
    "a team's own results": ("Team,Opponent,Result\nx,y,L\nx,z,W", {"y>x": 1, "x>z": 1}),
    "duels in any case": ("winner,loser\nOak,Elm\noak,Elm\nELM,Oak", {"Oak>Elm": 2, "Elm>Oak": 1}),
    "names in any width and spacing": (
        "1st,2nd\nRed Oak,Elm\nRed Oak,Elm\nＥｌｍ,red  oak",
        {"Red Oak>Elm": 2, "Elm>Red Oak": 1},
    ),
    "names that one ballot tells apart": ("us>US\nUS", {"us>US": 1, "US": 1}),
    "a long table": ("voter_id,candidate,rank\n" + LONG.format(7, 8, 9, 1, 2, 3), VENUES),
    "a long table of ratings": (
        "userId,movieId,rating,timestamp\n1,7,4.5,99\n1,8,5,98\n2,7,3,97\n2,8,1,96",
        {"8>7": 1, "7>8": 1},
    ),
    "a grid beside an age": (
        "age,rank_Barn,rank_Loft,rank_Pier\n" + POSITIONS.format(1, 2, 3).replace("9:0", "2"),
        VENUES,
    ),
    "a plain grid beside a year": ("Year,a,b\n2025,1,2\n2026,2,1", TWO),
    "codes over names": (
        "V1,V2,Q7_1,Q7_2,Q8\nResponseID,Finished,Your order-a,Your order-b,Age\n"
        "R_1,1,1,2,2\nR_2,1,2,1,1",
        TWO,
    ),
    "places worded as questions": (
        "When,Who is your first choice?,And the second choice (optional),Class\n"
        "9:00,a,b,2\n9:01,b,a,1",
        TWO,
    ),
    "lists as JSON": ('prompt,ranking\nwhy > how,"[""a"", ""b""]"\nwho,"[""b"", ""a""]"', TWO),
    "numbered lines": ('date,Q\n9:00,"1: a\n2: b"\n9:01,"1: b\n2: a"', TWO),
    "lists with bars": ("when,Put them in order\n9:00,a|b\n9:01,b|a", TWO),
    "lists with spaces": ("start,Q\n9:00,a b c\n9:01,c b a", {"a>b>c": 1, "c>b>a": 1}),
    "lists beside ticked boxes": ("ID,Pets,Q\n1,cat;dog;,a;b;\n2,dog;hen;,b;a;", TWO),
    "a remark that looks like an order": (
        "1st,2nd,why\na,b,cost > speed\nb,a,fine\nb,a,",
        {"a>b": 1, "b>a": 2},
    ),
    "the away side first": ("away,home,result\nx,y,3-1\nx,y,H", {"x>y": 1, "y>x": 1}),
    "scores beside their total": (
        "away_team,away_score,home_team,home_score,total\nx,3,y,7,10",
        {"y>x": 1},
    ),
    "ties among winners": (
        "Winner/tie,Loser/tie,PtsW,PtsL\nx,y,7,3\nx,y,3,3",
        {"x>y": 1, "x=y": 1},
    ),
    "the loser's name": ("a,b,loser\nx,y,x\nx,z,z\ny,z,tie", {"y>x": 1, "x>z": 1, "y=z": 1}),
    "a grid beside numbered answers": (
        "Q [a],Q [b],Topping 1,Topping 2,Topping 3\n1st,2nd,x,y,z\n2nd,1st,y,w,x",
        TWO,
    ),
    "a number in each response to a form": ("Sent,1st,2nd,guests\n9:00,a,b,3\n9:01,b,a,2", TWO),
    "a number in each duel of a log": ("winner,loser,crowd\na,b,70\na,b,95", {"a>b": 2}),
    "thousands beside the duels": (
        'home,away,home_goals,away_goals,attendance\na,b,1,0,"1,200"\na,b,0,2,950',
        TWO,
    ),
    "names that share a word": (
        "New York>Rome\nNew Delhi>Rome",
        {"New York>Rome": 1, "New Delhi>Rome": 1},
    ),
    "tied places beside an id": (
        "Response ID,a,b\n101,1st,1st\n102,2nd,1st\n103,1st,1st",
        {"a=b": 2, "b>a": 1},
    ),
    "a row above the header": ("Q,,\na,b,c\n2,1,3", {"b>a>c": 1}),
}

# Each has several readings, of which one must give these ballots.
ASKED = {
    **{
        heading: (GRID.replace("them", heading) + POSITIONS.format(3, 2, 1), VENUES)
        for heading in (
            "1: worst",
            "(3 - most liked)",
            "3 to your best",
            "higher is better",
        )
    },
    **{
        mark: (f"1st,2nd,3rd\n1,2,{mark}\n2,1,3", {"1>2": 1, "2>1>3": 1})
        for mark in ("0", "99", "999")
    },
    **{
        mark: (f"1st,2nd\na,{mark}\nb,a", {"a": 1, "b>a": 1})
        for mark in ("No second choice", "Don't know", "-- Select --", "I do not mind", "Undecided")
    },
    "a winner beside a score that puts the winner first": (
        "Player A,Player B,Gewinner,Score\nx,y,y,11-2\ny,z,y,11-9",
        {"y>x": 1, "y>z": 1},
    ),
    "a judge's verdicts": (
        "model_a,model_b,verdict\n" + LOG.format(b="B>A", c="B>>A", tie="A=B"),
        DUELS,
    ),
    "goals and totals": (
        "Home,Away,Home.Goals,Home.Total,Away.Goals,Away.Total\na,b,9,60,8,61\nb,c,7,50,3,20",
        {"b>a": 1, "b>c": 1},
    ),
    "many questions with few names in common": (
        "question,ranking\n" + "".join(f"q{k},n{k}>n{k + 1}\n" for k in range(7)),
        {f"n{k}>n{k + 1}": 1 for k in range(7)},
    ),
    "orders of two races": ("contest,ranking\nx,a>b\nx,b>a\ny,c>d\ny,d>c", TWO),
    "a result beside a score that puts the winner first": (
        "Team,Opponent,W/L,Score\na,b,L,7-2\nb,c,W,9-3",
        {"b>a": 1, "b>c": 1},
    ),
    "a season's record": (
        "Team,Opponent,R,RA,W-L\na,b,2,5,0-1\na,c,4,1,1-1\na,d,1,2,1-2",
        {"b>a": 1, "a>c": 1, "d>a": 1},
    ),
    "wins without names of rows": ("a,b,c\n0,2,0\n1,0,0\n0,4,0", {"a>b": 2, "b>a": 1, "c>b": 4}),
    "3 is best, in a title": (
        "Rank them (3 = best)\n\nid,Barn,Loft,Pier\n" + POSITIONS.format(3, 2, 1),
        VENUES,
    ),
    "a column of metrics": (
        "task,model,metric,score\nu,a,acc,2\nu,b,acc,1\nv,a,rmse,2\nv,b,rmse,1",
        TWO,
    ),
    "3 is best": (GRID.replace("them", "(3 = best)") + POSITIONS.format(3, 2, 1), VENUES),
    "ratings like positions": (GRID.replace("Rank", "Rate") + POSITIONS.format(3, 2, 1), VENUES),
    "stars": ("id,a,b\n1,5 stars,1 star\n2,1 star,5 stars", TWO),
    "margins": ("task,a,b\nu,61.2 ± 0.3,60 ± 9\nv,7 ± 1,8 ± 1", TWO),
    "a size among scores": (
        "task,rows,a,b\nu,900,0.7,0.6\nv,150,0.1,0.2\nw,40,0.5,0.6",
        {"a>b": 1, "b>a": 2},
    ),
    "a tally by district": (
        "okrug,1st,2nd,golosov\nN,a,b,5\nN,b,a,2\nE,a,b,1",
        {"a>b": 6, "b>a": 2},
    ),
    "a count beside flags": ("a,b,a_wins,b_wins,times\nx,y,1,0,4\nx,y,0,1,2", {"x>y": 4, "y>x": 2}),
    "a count in a long table": ("ballot,candidate,rank,copies\nu,a,1,3\nu,b,2,3", {"a>b": 3}),
    "counts of wins": (
        "a,b,wins_a,draws,wins_b\nx,y,3,1,2\ny,z,0,0,4",
        {"x>y": 3, "y>x": 2, "x=y": 1, "z>y": 4},
    ),
    "a tie between 1 and 2": (
        "model_1,model_2,preference\n" + LOG.format(b=2, c=2, tie=1.5),
        DUELS,
    ),
    "strokes": ("player1,player2,strokes1,strokes2\na,b,70,72\nc,a,75,71", {"a>b": 1, "a>c": 1}),
    "a preference schedule": (
        "Voters,3,2,1\nFirst,tea,milk,milk\nSecond,milk,tea,juice\nThird,juice,juice,tea",
        DRINKS,
    ),
    "grid in another language": (GRID + POSITIONS.format("1. Wahl", "2. Wahl", "3. Wahl"), VENUES),
    "grid of points": (GRID + POSITIONS.format("3 points", "2 points", "1 point"), VENUES),
    "names under names": ("id,best,worst\n1,a,b\n2,b,a", TWO),
    "a grid with a way out": (
        "id,Q [a],Q [b],Q [c]\n1,2nd choice,1st choice,No opinion\n2,3rd choice,1st choice,2nd",
        {"b>a": 1, "b>c>a": 1},
    ),
    "marks in brackets": (
        "rank1,rank2\nOak,(blank)\n$UNDERVOTE,Elm\nElm,Oak\nOak,Elm",
        {"Oak": 1, "Elm": 1, "Elm>Oak": 1, "Oak>Elm": 1},
    ),
    "two grids": (
        "id,Q [a],Q [b],R [x],R [y]\n1,2nd choice,1st choice,1st choice,2nd choice",
        {"b>a": 1},
    ),
    "a count beside a grid": ("Anzahl,Q [a],Q [b]\n7,2nd choice,1st choice", {"b>a": 7}),
    "two lists": ("ID,Q,R\n1,a;b;,x;y;\n2,b;a;,x;y;", TWO),
    "short lists": ("ID,Name,Q\n1,A,a;b;\n2,B,b;c;", {"a>b": 1, "b>c": 1}),
    "duels without a header": (
        "ant,bee,bee\nant,cat,cat\nbee,cat,cat\nant,bee,bee\nant,cat,tie\n",
        DUELS,
    ),
    "an unplayed duel": ("a,b,winner\nx,y,y\nx,y,y\nx,z,", {"y>x": 2}),
    "duels with counts": ("winner,loser,Anzahl\nx,y,3", {"x>y": 3}),
    "three places": ("winner,second,loser\na,b,c\nb,c,a", {"a>b>c": 1, "b>c>a": 1}),
    "scores": (
        "benchmark,ant,bee,cat\nreading,71.5,88,64\nsums,90,82.5,82.50",
        {"bee>ant>cat": 1, "ant>bee=cat": 1},
    ),
    "scores that floats would tie": (
        "task;a;b;c\nx;-0,10000000000000000001;-0,1;NA\ny;7%;12,5 %;",
        {"b>a": 2},
    ),
    "a mean among scores": ("task,a,b,Mean\nx,7,5,6\ny,1,3,2", TWO),
    "a total that fits": ("a,b,total\n1,2,3\n2,1,3", TWO),
    "one ballot": ("a,b,c", {"a>b>c": 1}),
    "Windows-1250": (b"\xf8>b", {"ř>b": 1}),
    "another delimiter": ("a b\nb a", TWO),
    "ratings": ("a,b,c,d\n4,4,2,3\n3,4,3,3", {"a=b>d>c": 1, "b>a=c=d": 1}),
    "a row for each alternative": (
        ",Ann,Bob,Cy\ntea,1,2,1\nmilk,2,1,3\njuice,3,3,2",
        {"tea>milk>juice": 1, "milk>tea>juice": 1, "tea>juice>milk": 1},
    ),
    "more rows than voters": (",Ann,Bob\nx,1,3\ny,2,1\nz,3,2", {"x>y>z": 1, "y>z>x": 1}),
    "bookkeeping": (
        "ballot_id,precinct,Oak,Elm,Ash,overvote_rank\nk1,,1,2,3,\nk2,,1,1,2,1\nk3,,3,1,2,",
        {"Oak>Elm>Ash": 1, "Elm=Oak>Ash": 1, "Elm>Ash>Oak": 1},
    ),
    "an empty column": ("a,c,b\n1,,2\n2,,1", TWO),
    "precincts": ("North,a,b\nNorth,b,a\nSouth,a,b\nSouth,a,b", {"a>b": 3, "b>a": 1}),
    "addresses": ("a,b,x@y\nb,a,z@y\na,b,x@y", {"a>b": 2, "b>a": 1}),
    "counts in German": ("Anzahl;tea;milk;juice\n3;1;2;3\n2;2;1;3\n1;3;1;2", DRINKS),
    "totals": ("a,b,total\n1,2,40\n2,1,2", {"a>b": 40, "b>a": 2}),
    "groups": ("a,group,b\n1,1,2\n2,1,1", TWO),
    "counts after orders": ("tea>milk>juice: 3\nmilk>tea>juice: 2\nmilk>juice>tea: 1", DRINKS),
    "voters before orders": ("Ann: a>b>c\nBob: a>c>b", {"a>b>c": 1, "a>c>b": 1}),
    "a name that only looks like notation": ("x>a ~ b\na ~ b>x", {"x>a ~ b": 1, "a ~ b>x": 1}),
    "overvotes": ("rank1,rank2,rank3\nOak,undervote,Elm\novervote,Oak,Elm", {"Oak>Elm": 2}),
    "marks twice": ("rank1,rank2,rank3\nOak,leer,leer\nElm,Oak,leer", {"Oak": 1, "Elm>Oak": 1}),
    "repeats": ("rank1,rank2,rank3\nOak,Oak,Oak\nElm,Oak,Elm", {"Oak": 1, "Elm>Oak": 1}),
    "repeats in one cell": ("a>b=a>c\nb>a", {"a>b>c": 1, "b>a": 1}),
    "zero for unranked": ("count,a,b,c\n2,1,2,0\n0,0,1,0\n1,0,0,1", {"a>b": 2, "c": 1}),
    "99 for unranked": ("a,b,c\n1,99,2\n99,1,99", {"a>c": 1, "b": 1}),
    "counts of one or a thousand": ("count,order\n1.000,a>b", {"a>b": 1}),
    "counts or weights": ("weight,order\n1.250,a>b", {"a>b": 1250}),
    "ratings from 1 to 3": (
        "id,Rate [a],Rate [b],Rate [c]\n1,3,3,1\n2,2,1,1",
        {"a=b>c": 1, "a>b=c": 1},
    ),
    "scores beside an empty column": ("id,ward,Q::a,Q::b\nx,,5,0\ny,,1,4", TWO),
    "scores beside a prompt": ("prompt,m_1,m_2\nWhy?,0.5,0.7", {"m_2>m_1": 1}),
    "errors": ("dataset,a,b\nu,0.1,0.2\nv,0.4,0.3", TWO),
    "two races, the first with a bad cell": (
        "id,Mayor Rank 1,Mayor Rank 2,Clerk Rank 1,Clerk Rank 2\n1,a,a,x,y\n2,b,a,y,x",
        {"a": 1, "b>a": 1},
    ),
    "two races under the same headings": ("Rank 1,Rank 2,Rank 1,Rank 2\nx,y,a,b\ny,x,b,a", TWO),
    "two races in a plain grid": (
        "x,y,z,a,b\n1,2,3,1,2\n3,2,1,2,1\n2,3,1,1,2",
        {"a>b": 2, "b>a": 1},
    ),
    "no opinion": ("Rank 1,Rank 2\na,No opinion\nb,a", {"a": 1, "b>a": 1}),
    "a word among ids": ("Batch,Choice 1,Choice 2\n1,17,leer\n1,12,17", {"17": 1, "12>17": 1}),
    "a leaderboard": (
        "Rank,Model,Licence,Average,Sums,Prose\n1,a,MIT,75,90,60\n2,b,MIT,70,70,70",
        TWO,
    ),
    "a leaderboard with an index of its own": (
        "System,Index,Sums,Prose,Maps\na,60,90,60,30\nb,50,70,70,10\nc,20,10,45,5",
        {"a>b>c": 2, "b>a>c": 1},
    ),
    "a leaderboard with a stem": ("model,sums_score,maps_score\na,0.9,0.1\nb,0.8,0.2", TWO),
    "right and wrong answers": ("task,m-1,m-2,n-1,n-2\nu,1,1,0,1", {"m-1=m-2=n-2>n-1": 1}),
    "a leaderboard with a cost": ("method,accuracy,latency_ms\na,0.9,80\nb,0.8,20", TWO),
    "a long table of errors": (
        "task,solver,error\n" + LONG.format("u", "v", "w", 0.1, 0.2, 0.3),
        VENUES,
    ),
    "a long table without a header": (LONG.format("u", "v", "w", 9, 8, 7), VENUES),
    "a table of wins": ("Team,b,a,Total\na,3,-,3\nb,-,1,1", {"a>b": 3, "b>a": 1}),
    "a table of losses": (",a,b\na,,1\nb,3,", {"a>b": 3, "b>a": 1}),
    "coded outcomes": ("white,black,result\n" + LOG.format(b=0, c=0, tie=0.5), DUELS),
    "outcomes of the pools": ("home,away,winner\n" + LOG.format(b=2, c=2, tie="X"), DUELS),
    "scores under short headings": ("H,A,HG,AG\n" + GOALS, DUELS),
    "scores without a header": (GOALS, DUELS),
    "a game yet to be played": (
        "home,away,home_score,away_score\na,b,1,0\nb,a,1,0\na,b,NA,NA",
        TWO,
    ),
    "a result that the scores contradict": (
        "home,away,home_score,away_score,result\na,b,1,1,H\na,b,0,1,A",
        TWO,
    ),
    "medals": (
        "Games,Gold,Silver,Bronze\nRio,a,b,c\nOslo,b,c,a\nRome,d,a,b",
        {"a>b>c": 1, "b>c>a": 1, "d>a>b": 1},
    ),
    "points after each side": ("Visitor,PTS,Home,PTS\na,99,b,90\na,80,b,81", TWO),
    "two races in rows": ("ContestId,Rank 1,Rank 2\n3,a,b\n4,x,y\n3,b,a", TWO),
    "two races in a long table": (
        "ballot,office,candidate,rank\n1,Mayor,a,1\n1,Mayor,b,2\n1,Clerk,x,1\n1,Clerk,y,2",
        {"a>b": 1},
    ),
    "two races with an id for each rank": (
        "Mayor Choice 1 (101),Mayor Choice 2 (201),Clerk Choice 1 (102),Clerk Choice 2 (202)\n"
        "a,b,x,y\nb,a,x,y",
        TWO,
    ),
    "points from peers": ("from,to,points\nu,a,8\nu,b,7\na,b,8\na,u,7", {"a>b": 1, "b>u": 1}),
    "a total below a form": ("id,1st,2nd\n1,a,b\n2,b,a\nTotal,,", TWO),
    "a note below a form": ("id,1st,2nd\n1,a,b\n2,b,a\n\nExported in May", TWO),
    "a total below a leaderboard": ("model,x,y\na,5,1\nb,3,2\nTotal,8,3", TWO),
    "a note below the ballots": ("a,b\nb,a\na,b\nThe end", {"a>b": 2, "b>a": 1}),
    "numbers under a stem that says nothing of order": (
        "id,Topping 1,Topping 2,Topping 3\n1,a,b,c\n2,b,d,a",
        {"a>b>c": 1, "b>d>a": 1},
    ),
    "numbered questions": ("Q1,Q2,Q3\na,b,c\nb,c,d", {"a>b>c": 1, "b>c>d": 1}),
    "stars under the word rank": (
        GRID.replace("them", "1-3 stars") + POSITIONS.format(3, 2, 1),
        VENUES,
    ),
    "a weight that is no count": ("id,order,weight\n1,a>b,70.5\n2,b>a,81.2", TWO),
    "two numbered answers": ("Guest 1,Guest 2\na,b\nb,a", TWO),
    "a count beside an id": ("id,ranking,lkm\n1,a>b,7\n2,b>a,2", {"a>b": 7, "b>a": 2}),
    "a count beside a date": (
        "date,1st,2nd,antal\n2026-03-01,a,b,7\n2026-03-02,a,b,2\n2026-03-03,b,a,1",
        {"a>b": 9, "b>a": 1},
    ),
    "a count of duels beside an id": (
        "id,winner,loser,ggr\n1,a,b,3\n2,b,a,1",
        {"a>b": 3, "b>a": 1},
    ),
    "a count in each of a voter's rows": ("ballot,item,rank,lkm\nu,a,1,3\nu,b,2,3", {"a>b": 3}),
    "a repeat in a long table": (
        "voter,candidate,rank\nu,a,3\nu,b,2\nu,a,1\nv,b,1\nv,a,2",
        TWO,
    ),
    "the shorter of two races in a plain grid, first": (
        "a,b,x,y,z\n1,2,1,2,3\n2,1,3,2,1\n1,2,2,3,1",
        {"a>b": 2, "b>a": 1},
    ),
    "an L for left beside a winner": (
        "L,R,winner\na,b,left\nb,a,left\nb,a,right",
        {"a>b": 2, "b>a": 1},
    ),
    "numbered ballots": ("1: a>b\n2: b>a\n3: a>b", {"a>b": 2, "b>a": 1}),
    "a count that may be 1,500": ("count,order\n1.500,a>b\n2,b>a", {"a>b": 1500, "b>a": 2}),
}

# The same where the options are not enough: they get the same checks as a guess.
ASKED_FURTHER = [
    ("v,x,rank (2 = best)\nu,a,1\nu,b,2", "--long 1 2 3", {"b>a": 1}),
    ("p,q,w,times\na,b,a,3", "--pairs p q w", {"a>b": 3}),
    ("model,x,y\na,5,7\nb,6,1", "--ranking-columns scores", TWO),
    ("model,a,b\nx,5,7\ny,6,1", "--ranking-columns scores", TWO),
    ("seed,a,b\n1,5,7\n2,5,9\n3,8,4", "--ranking-columns scores", {"a>b": 1, "b>a": 2}),
    ("t,a,b\n,1,3", "--ranking-columns scores", {"b>a": 1}),
    ("t;a;b\nu;1,200;3", "--ranking-columns scores", {"b>a": 1}),
    ("t,a,b\nu,1,3\nv,-2,#DIV/0!", "--ranking-columns scores", {"b>a": 1, "a": 1}),
    ("t,a,b\nu,1,3\nv,2,DNF", "--ranking-columns scores", {"b>a": 1, "a": 1}),
    ("count,a,b\n5,1,2", "--column a --column b", {"a>b": 5}),
    ("count,a,b\n5,1,2", "--column a --column b", {"a>b": 1}),
    ("x,y\na,b\nb,a", "--pairs 1 2 1", TWO),
    ("x,y\na,b\nb,a", "--pairs 1 2 1", {"a>b": 1, "b>a": 1, "x>y": 1}),
    ("winner,loser,Anzahl\na,b,3", "", {"a>b": 1}),
    ("winner,loser,n,count\na,b,3,4", "", {"a>b": 1}),
    ("p,q,winner\na,b,a\nb,a,b\na,b,void", "", TWO),
    (",a,b,c,d\nu,1,2,1,2\nv,2,1,2,1", "", {"a=c>b=d": 1, "b=d>a=c": 1}),
    ("x,a,b\ny,b,a\nx,a,b", "", {"x>a>b": 2, "y>b>a": 1}),
    ("1,a>b\n2,b>a", "", {"a>b": 1, "b>a": 2}),
    ("1,a>b\n2,b>a", "", TWO),
    ("a>b,5\nb>a,3", "", {"a>b": 5, "b>a": 3}),
    ("a>b,late\nb>a,", "", TWO),
    ("2,1\n1,2", "", {"2>1": 1, "1>2": 1}),
    ("a,b\n1,-\n2,1", "", {"a": 1, "b>a": 1}),
    ("x,y\na,b\nc,a", "--header", {"a>b": 1, "c>a": 1}),
    (",a,b\na,0,3\nb,1,0", "--ranking-columns scores", {"a>b": 3, "b>a": 1}),
    ("home,away,hg,ag\n" + GOALS, "--ranking-columns scores", DUELS),
    ("set,model,f,g\n1,a,5,1\n1,b,4,2\n2,a,3,1\n2,b,6,2", "--ranking-columns scores", TWO),
    ("p,q,r\n" + LONG.format("u", "v", "w", 0.1, 0.2, 0.3), "--long p q r", VENUES),
    ("price,weight,size\n5,3,1", "--ranking-columns scores", {"price>weight>size": 1}),
]

GIVEN = [
    ("a,b,Time\n0,2,\n1,0,\n0,4,", "--ranking-columns wins", {"a>b": 2, "b>a": 1, "Time>b": 4}),
    ("a,b,c\n5 (best),3,1 (worst)", "--ranking-columns scores --header", {"a>b>c": 1}),
    ("Voters,1,2\n1st,a,b\n2nd,b,a", "--transpose", TWO),
    ("Rank,3 voters,1 voter\n1st,a,b\n2nd,b,a", "--transpose", {"a>b": 3, "b>a": 1}),
    ("Rank,x,y\nvoters,3,1\n2nd,b,a\n1st,a,b\n3rd,c,c", "--transpose", {"a>b>c": 3, "b>a>c": 1}),
    (
        "Item,x,y\nvoters,3,1\na,9,5\nb,5,9",
        "--transpose --ranking-columns scores",
        {"a>b": 3, "b>a": 1},
    ),
    ("3: a>b\n1: b>a", "--count-column 1", {"a>b": 3, "b>a": 1}),
    ("1: a>b\n2: b>a\n3: a>b", "--count-column 1", {"a>b": 4, "b>a": 2}),
    ("Points,Ann,Bo\n12,a,a\n10,b,c\n8,c,b", "--transpose", {"a>b>c": 1, "a>c>b": 1}),
    ("p,q,r,s\n" + GOALS, "--pair-scores p q r s", DUELS),
    ("p,q,r,s\nb,a,70,68\nb,a,69,71", "--pair-scores 1 2 3 4 --lower-is-better all", TWO),
    ("p,q,r\n" + LOG.format(b="-1", c="-1.0", tie=0), "--pairs p q r --outcomes 1 -1 0", DUELS),
    ("home,away,FTR\n" + LOG.format(b="V", c="v", tie="N"), "--outcomes L V N", DUELS),
    ("p,q,r\n" + LONG.format("u", "v", "w", 1, 2, 3), "--long p q r", VENUES),
    ("p,q,r\n" + LONG.format("u", "v", "w", 1, 5, 7), "--long p q r --lower-is-better r", VENUES),
    ("n,p,q,r\n3,u,a,1\n3,u,b,2", "--long p q r --count-column n", {"a>b": 3}),
    ("judge,entry,score\nu,a,1\nu,b,2\nu,a,3", "--repeats first", {"a>b": 1}),
    ("b,a,\n3,0,a\n0,1,b", "--ranking-columns wins", {"a>b": 3, "b>a": 1}),
    ("a,b\n0,3\n1,0", "--ranking-columns wins", {"a>b": 3, "b>a": 1}),
    ("task,a,b\nerror,1,2\nrecall,1,2", "--lower-is-better error", TWO),
    ("name,x,y,z\na,1,5,9\nb,2,3,1", "--transpose --ignore 4 --lower-is-better 2", {"a>b": 2}),
    ("name,x,y\na,1,2\nb,2,1\nc,3,3", "--transpose --ignore c", TWO),
    ("Ann,Bob\na,b\nb,a", "--transpose --header", TWO),
    ("a>B\nb>a\nb", "--names exact", {"a>B": 1, "b>a": 1, "b": 1}),
    ("1st,2nd\na,None", "--names exact", {"a>None": 1}),
    (QUALTRICS, "--column Pier --column Q1_1", {"Barn>Pier": 2, "Pier>Barn": 1}),
]


@pytest.fixture
def read(tmp_path):
    """The profile that `aggregate` reads from this text or path with these options."""

    def run(file, *options):
        path = file if isinstance(file, Path) else saved(tmp_path, file)
        arguments = parse(["aggregate", str(path), "--method", "kemeny", *options])
        with warnings.catch_warnings(action="ignore"):
            return load_ballots(arguments.file, arguments)

    return run


def offered(read, file, *options):
    """The ballots under each reading that the refusal of the file offers."""
    with pytest.raises(InvalidInputError) as refusal:
        read(file, *options)
    return [votes(read(file, *options, *reading.options)) for reading in refusal.value.readings]


@pytest.mark.parametrize("name", READ_AS_THEY_ARE)
def test_a_layout_that_its_header_declares_needs_no_option(read, name):
    text, expected = READ_AS_THEY_ARE[name]
    assert votes(read(text)) == expected


@pytest.mark.parametrize("name", ASKED)
def test_a_refusal_offers_the_right_reading(read, name):
    text, expected = ASKED[name]
    assert expected in offered(read, text)


@pytest.mark.parametrize(("text", "options", "expected"), ASKED_FURTHER)
def test_options_are_checked_too(read, text, options, expected):
    assert expected in offered(read, text, *shlex.split(options))


@pytest.mark.parametrize(("text", "options", "expected"), GIVEN)
def test_options_name_a_layout(read, text, options, expected):
    assert votes(read(text, *shlex.split(options))) == expected


@pytest.mark.parametrize(
    "name",
    [
        "typed-case",
        "form-with-year",
        "tennis",
        "goals",
        "arena-flags",
        "older-survey",
        "list-with-spaces",
        "league",
    ],
)
def test_files_whose_headings_say_it_are_read_with_no_warning(read, name):
    profile = read(INPUTS / f"{name}.csv")
    assert (votes(profile), profile.read_as.warnings) == (BALLOTS[f"{name}.csv"], ())


@pytest.mark.parametrize(
    "name",
    [
        *("stars", "two-races", "no-preference", "scores-and-empty-column", "leaderboard"),
        *("long-scores", "win-matrix", "scores-and-text", "vote-record-ids"),
    ],
)
def test_for_files_with_two_readings_the_right_one_comes_first(read, name):
    assert offered(read, INPUTS / f"{name}.csv")[0] == BALLOTS[f"{name}.csv"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Price", [3.5, 15.5, 0.5]),  # by its heading
        ("Weights", [70, 7, 13]),
        ("Größe", [70, 7, 13]),  # by its lack of decimals
        ("Since", [2024.5, 2019.5, 2026.5]),  # as years
        ("Preis", [2.5, 10.5, 0.4]),
    ],
)
def test_a_column_of_a_leaderboard_that_is_no_task_does_not_vote(read, heading, cells):
    text = "Model,Sums,{},Maps\na,70.5,{},61.2\nb,60.1,{},80.3\nc,50.7,{},33.3"
    assert offered(read, text.format(heading, *cells))[0] == {"a>b>c": 1, "b>a>c": 1}


@pytest.mark.parametrize(
    ("heading", "cells"),
    [("Proofs", [2.5, 0.4, 10.5]), ("F1", [0.612, 0.455, 0.871]), ("Elo", [1210, 1105, 1290])],
)
def test_the_tasks_of_a_leaderboard_may_have_different_scales(read, heading, cells):
    text = "Model,Sums,{},Maps\na,70.5,{},61.2\nb,60.1,{},80.3\nc,50.7,{},33.3"
    profile = read(text.format(heading, *cells), "--transpose", "--ranking-columns=scores")
    assert votes(profile) == {"a>b>c": 1, "b>a>c": 1, "c>a>b": 1}


FORM = "{0},{1} 1,{1} 2,{1} 3\n{2},a,b,c\n{3},c,b,a\n{4},b,a,c"
ONE_EACH = {"a>b>c": 1, "c>b>a": 1, "b>a>c": 1}


@pytest.mark.parametrize(
    "text",
    [
        *(FORM.format("id", x, 1, 2, 3) for x in ("Option", "Candidate", "Pick", "Vote", "#")),
        *(FORM.format(x, "Rank", 14, 10, 12) for x in ("Age", "Grade", "Seat", "Locker number")),
        FORM.format("Name,Alter", "Rank", "Al,14", "Bo,10", "Cy,12"),
        FORM.format("Entry", "Rank", 7, 8, 9),
        FORM.format("No.", "Rank", 1, 2, 5),
    ],
)
def test_an_ordinary_form_needs_no_option(read, text):
    assert votes(read(text)) == ONE_EACH


@pytest.mark.parametrize(
    "text",
    [
        *(FORM.format(x, "Rank", 14, 10, 8) for x in ("Number", "No.", "Total number", "Liczba")),
        *(
            FORM.format(f"Name,{x}", "Rank", "Al,14", "Bo,10", "Cy,8")
            for x in ("Lots held", "Stake")
        ),
    ],
)
def test_a_column_that_may_count_voters_is_offered_as_that(read, text):
    assert {"a>b>c": 14, "c>b>a": 10, "b>a>c": 8} in offered(read, text)


@pytest.mark.parametrize(
    "text",
    [
        *(FORM.format(x, "Rank", 0.6, 0.3, 0.1) for x in ("Survey weight", "probability")),
        FORM.format("% of voters", "Rank", "60%", "30%", "10%"),
        FORM.format("%", "Rank", 60.5, 29.5, 10),
        FORM.format("chosen", "Choice", "b", "c", "c"),
        FORM.format("Time,Which one?", "Option", "9:00,2", "9:01,1", "9:02,2"),
    ],
)
def test_weights_and_a_choice_among_the_options_are_not_passed_over(read, text):
    assert ONE_EACH in offered(read, text)


def test_read_as_does_not_say_that_the_greatest_is_best_where_it_is_not(read):
    assert "greatest" in str(read("a,b\n5,7", "--ranking-columns=scores").read_as)
    assert "greatest" not in str(read("a,b\n5,7", "--lower-is-better=all").read_as)


def test_a_contestant_that_meets_itself_is_named(read):
    profile = read("a,b,winner\nx,x,a\nx,y,b")
    assert votes(profile) == {"x": 1, "y>x": 1}
    assert profile.read_as.warnings == ("'x' meets itself, which compares nothing",)


def test_lists_in_brackets_are_refused_for_that(read):
    with pytest.raises(InvalidInputError, match=r"line 1: .* stray bracket"):
        read("[a,b,c]\n[b,a,c]\n[a,c,b]")


def test_a_long_table_is_not_offered_as_columns_of_ballots(read):
    text = "dataset,model,accuracy\nu,a,0.9\nu,b,0.8\nv,a,0.5\nv,b,0.7"
    assert offered(read, text) == [TWO]


@pytest.mark.parametrize(
    "file",
    [
        INPUTS / "a-column-for-each-mark.csv",
        INPUTS / "multipliers.cvotes",
        "Card,Oak(1),Elm(1),Oak(2),Elm(2)\nk1,1,0,0,1\nk2,0,1,1,0",
        "a>b>c (3)\nb>a>c (2)",
        "id,order\n1,a < b < c\n2,c < b < a\n3,b < a < c",
        "id,Q [a],Q [b],Q [c]\n" + "1,Good,Good,Fair\n2,Poor,Good,Good\n3,Poor,Poor,Good\n" * 2,
        "task,model,seed,acc\n" + "u,a,0,0.9\nu,b,0,0.8\nu,a,1,0.1\nu,b,1,0.3\n" * 2,
    ],
)
def test_other_formats_get_no_false_advice(read, file):
    assert offered(read, file) == []


@pytest.mark.parametrize(
    "text",
    [
        "a > b ~ c\nb > a > c",
        "a => b => c\nb => a",
        '"c>{a, b}"\na>b>c',
        "c>{a, b}\na>b>c",
        "a>b>c # remark\nb>a>c",
        "a>b>c\n# remark\nb>a>c",
        "a>b/c\nb>a>c",
        "a>b and c\nb>a>c",
        "Ann a>b>c\nBob b>a>c",
        "- a>b>c\n- b>a>c",
        "a>b>c (3)\nb>a>c (2)",
        "5 a>b>c\n3 a>c>b",
        "1. a>b>c\n2. a>c>b",
        "Ann Lee - a>b>c\nBob - a>c>b",
        "a>b>c = 5\nb>c>a = 3",
        "a>b&c\na>c&b",
    ],
)
def test_another_notation_is_not_read_as_names(read, text):
    with pytest.raises(InvalidInputError):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "named"),
    [
        ("2nd choice,1st choice\n1st choice,2nd choice", "", "--ranking-columns positions"),
        ("t,x,y\nu,1,3\nAverage,1,3", "--ranking-columns scores", "line 3, column 't': 'Average'"),
        ("id,From worst to best\n1,a;b;c\n2,c;b;a", "", "'From worst to best'"),
        ("1st,2nd\na,UNDER VOTE\nb,a", "", "line 2, column '2nd': 'UNDER VOTE'"),
        ("t,x,y\nu,70%,3", "--ranking-columns scores", "line 2: .*percentages"),
        ("t,x,y\nu,90 ms,2 s", "--lower-is-better all", "line 2, column 'y': '2 s'"),
        ("t,x,y\nu,900,2k", "--ranking-columns scores", "line 2, column 'y': '2k'"),
        ("1st,2nd\nx,a\na,b\nb,a", "--ignore x", "'x' names no column.*--blank"),
        ("model,x,y\na,5,7\nb,6,1", "--transpose --lower-is-better model", "none of the voters"),
        ("t,x,y\nu,1,3", "--lower-is-better x", "--lower-is-better"),
        ("1st,2nd,3rd\na,b,x\nb,a,", "--ignore x", "'x' names no column.*--blank"),
        (
            "a,b,winner,s,t\nx,y,x,3,9",
            "--ranking-columns scores",
            "(?s)hold duels.*--column s --column t",
        ),
        ("a,b,a_score,b_score,ms\nx,y,1,2,3.5", "--lower-is-better ms", "--lower-is-better"),
        ("a,b,winner\nb,a,a", "", "line 2: the winner 'a'"),
        ("a,b,winner\nx,y,x\nx,y,y\n,y,y", "", "line 4: "),
        ("a,b,winner\nx,y,x\nx,y,y,z", "", "line 3: 4 cells"),
        ("model_a,model_b,winner\nx,y,1\nx,z,0.5", "", "line 2: the winner '1'"),
        ("x,y\na,b", "--pairs x y won --header", "--pairs 'won'"),
        ("x,y\na,b", "--pairs x x y", "--pairs"),
        ("x,y,z\na,b,1", "--pairs x y z --outcomes 1", "--outcomes"),
        ("x,y,z\na,b,1", "--pairs x y z --long x y z", "--pairs.*--long"),
        ("v,a,rank\n1,x,1\n1,y,2\n1,x,3", "--long v a rank", "line 2: alternative 'x'"),
        (",a,b\na,0,1.5\nb,1,0", "--ranking-columns wins", "line 2: '1.5'"),
        (",a,b\na,2,1\nb,1,0", "--ranking-columns wins", "line 2: 'a'"),
        ('1 1\n1 1 0\n0\n"Oak"\n"Vote"', "--transpose", "BLT.*--transpose"),
    ],
)
def test_a_refusal_names_its_cause(read, text, options, named):
    with pytest.raises(InvalidInputError, match=named):
        read(text, *shlex.split(options))


@pytest.mark.parametrize(
    ("text", "unranked"),
    [
        ("Rank 1,Rank 2\na,\nb,a", "last"),
        ("id,Q [a],Q [b]\n1,1st choice,\n2,2nd choice,1st choice", "last"),
        ('2 1\n1 1 0\n0\n"Oak"\n"Elm"\n"Vote"', "last"),
        ("a,b\n1,\n2,1", None),
        ("winner,loser\na,b", None),
    ],
)
def test_a_first_choice_beats_the_unranked(read, text, unranked):
    assert read(text).read_as.unranked == unranked


@pytest.mark.parametrize(
    ("name", "options", "scores"),
    [
        ("form-grid.csv", "", "Barn 3, Loft 5, Pier 1"),
        ("form-one-cell.csv", "", "Barn 3, Loft 5, Pier 1"),
        ("three-header-rows.csv", "", "Barn 3, Loft 5, Pier 1"),
        ("duels.csv", "", "ant 5/4, bee 5, cat 35/4"),
        ("winner-loser.csv", "", "ant 0, bee 3, cat 6"),
        ("scores.csv", "--ranking-columns scores", "ant 4, bee 9/2, cat 1/2"),
        ("transposed.csv", "--transpose", "tea 5, milk 3, juice 1"),
        (
            "bookkeeping-columns.csv",
            "--column Oak --column 4 --column Ash",
            "Oak 11/2, Elm 5, Ash 3/2",
        ),
        ("precinct-column.csv", "--ignore 1", "juice 2, milk 3, tea 7"),
        ("count-column.csv", "--count-column 'Anzahl'", "Tee 8, Milch 9, Saft 1"),
        ("count-after-order.csv", "--delimiter : --count-column 2", "juice 2, milk 11, tea 14"),
        ("vote-record-marks.csv", "--blank undervote --blank overvote", "Ash 5, Elm 4, Oak 6"),
        ("vote-record-repeats.csv", "--repeats first --blank undervote", "Ash 2, Elm 4, Oak 3"),
        ("zero-for-unranked.csv", "--blank 0", "Oak 9, Elm 6, Ash 9/2, Fir 9/2"),
    ],
)
def test_the_borda_counts_of_ordinary_files(cli, name, options, scores):
    words = "aggregate", INPUTS / name, "--method", "borda", "--json", "--unranked", "unknown"
    if options:
        assert cli(*words).json["readings"]
    finished = cli(
        *words,
        *shlex.split(options),
        *["--shares", "all"] * ("duels" not in name and "loser" not in name),
    )
    result = finished.json
    found = ", ".join(map(" ".join, zip(result["labels"], result["scores"], strict=True)))
    assert (found, finished.err) == (scores, "")


def test_a_reading_gives_an_answer_for_the_method_too(cli, tmp_path):
    path = saved(tmp_path, "a,b,winner\n" + "x,y,1\n" * 10 + "y,z,1\n" * 6 + "y,z,0\n" * 4)
    words = "aggregate", path, "--method", "borda", "--json"
    readings = cli(*words).json["readings"]
    assert readings
    assert all(cli(*words, *reading["options"]).status == 0 for reading in readings)


def test_standard_input_is_read_once_for_all_the_readings(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,b\n5,7")))
    finished = cli("aggregate", "-", "--method", "kemeny", "--json")
    assert (finished.status, finished.json["readings"][0]["options"]) == (
        2,
        ["--ranking-columns", "scores"],
    )
    assert "--ranking-columns scores" in finished.err


def test_the_output_says_how_standard_input_was_read(cli, monkeypatch):
    def run(*options):
        text = "id,n,a,b,Why\n1,3,2,1,cheap"
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-16"))))
        return cli("aggregate", "-", "--method", "copeland", "--count-column", "n", *options)

    assert run("--json").json["read_as"] == {
        "format": "CSV",
        "layout": "positions",
        "columns": ["a", "b"],
        "target": [],
        "count": "n",
        "skipped": ["id", "Why"],
        "warnings": ["left out, as no part of the ballots: 'Why'"],
        "unranked": None,
    }
    assert run().out.splitlines()[0] == (
        "Read as: CSV, positions, 1 being best; from 'a', 'b'; voters counted by 'n'; "
        "skipped 'id', 'Why'."
    )
    assert "warning: standard input: left out" in run().err
